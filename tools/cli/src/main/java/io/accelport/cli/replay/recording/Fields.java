package io.accelport.cli.replay.recording;

import io.accelport.cli.replay.pickle.Container;
import io.accelport.cli.terminal.BadInputException;
import java.math.BigInteger;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One dict of a snapshot, with typed access and errors that say where in the snapshot it is. */
final class Fields {
    /** Leaves room to add an address and a size. */
    private static final long LARGEST_NUMBER = 1L << 60;

    private final Container dict;
    private final Supplier<String> place;

    private Fields(Container dict, Supplier<String> place) {
        this.dict = dict;
        this.place = place;
    }

    static Fields of(@Nullable Object value, Supplier<String> place) {
        if (value instanceof Container dict && dict.isDict()) {
            return new Fields(dict, place);
        }
        throw new BadInputException(place.get() + " is not a dict");
    }

    /** Stands for a snapshot that is only its list of segments. */
    static Fields ofSegments(Container segments, Supplier<String> place) {
        return new Fields(Container.dictOf("segments", segments), place);
    }

    /** The dict that is item {@code index} of a list in this one. */
    Fields item(String list, int index, Object value) {
        return of(value, () -> place.get() + "." + list + "[" + index + "]");
    }

    /** A dict in this one; an empty one if the key is missing. */
    Fields dict(String key) {
        return of(has(key) ? dict.get(key) : Container.emptyDict(), () -> place.get() + "." + key);
    }

    @Nullable
    Object get(String key) {
        return dict.get(key);
    }

    boolean has(String key) {
        return dict.get(key) != null;
    }

    boolean isTrue(String key) {
        return Boolean.TRUE.equals(dict.get(key));
    }

    /** A size or an address. */
    long number(String key) {
        if (require(key) instanceof Long number && number >= 0 && number <= LARGEST_NUMBER) {
            return number;
        }
        throw error("has a '" + key + "' that is not a whole number from 0 to 2^60");
    }

    long number(String key, long otherwise) {
        return has(key) ? number(key) : otherwise;
    }

    /** A stream is a pointer, which Python may see as signed or not. Without one, it is the default stream. */
    long stream() {
        Object stream = dict.get("stream");
        if (stream == null) {
            return 0;
        }
        if (stream instanceof Long || stream instanceof BigInteger) {
            return ((Number) stream).longValue();
        }
        throw error("has a 'stream' that is not a whole number");
    }

    String text(String key) {
        if (require(key) instanceof String text) {
            return text;
        }
        throw error("has a '" + key + "' that is not a string");
    }

    List<Object> list(String key) {
        if (require(key) instanceof Container list && !list.isDict()) {
            return list.items();
        }
        throw error("has a '" + key + "' that is not a list");
    }

    /** The private pool that the key names, or {@link Owner#DEFAULT_POOL}. */
    List<Long> pool(String key) {
        if (!has(key)) {
            return Owner.DEFAULT_POOL;
        }
        List<Object> id = list(key);
        if (id.size() == 2 && id.get(0) instanceof Long first && id.get(1) instanceof Long second) {
            return first == 0 && second == 0 ? Owner.DEFAULT_POOL : List.of(first, second);
        }
        throw error("has a '" + key + "' that is not a pair of whole numbers");
    }

    BadInputException error(String cause) {
        return new BadInputException(place.get() + " " + cause);
    }

    private Object require(String key) {
        Object value = dict.get(key);
        if (value == null) {
            throw error("has no '" + key + "'");
        }
        return value;
    }
}
