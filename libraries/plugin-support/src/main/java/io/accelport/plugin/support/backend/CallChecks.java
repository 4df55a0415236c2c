package io.accelport.plugin.support.backend;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.plugin.support.Symbol;
import io.accelport.spi.AccelportException;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.DriverException;
import java.lang.reflect.Method;
import java.util.OptionalInt;
import java.util.function.LongToIntFunction;

/**
 * Checks the calls of one declared interface. Callers name the Java method, and errors name the C function that its
 * {@link Symbol} gives, so that logic can serve several vendors. Immutable.
 *
 * @since 0.2
 */
public final class CallChecks {
    private final DriverErrors errors;
    private final Class<?> declarations;

    /** A driver's search for a kernel in one module. */
    @FunctionalInterface
    public interface KernelLookup {
        /** Writes the kernel whose name is at an address, and returns a status. */
        int find(long name, long kernelOut);
    }

    /** Joins a vendor's codes to the interface whose calls give them. */
    public CallChecks(DriverErrors errors, Class<?> declarations) {
        this.errors = errors;
        this.declarations = declarations;
    }

    /** Returns the vendor's codes. */
    public DriverErrors errors() {
        return errors;
    }

    /** Throws unless the status is 0. */
    public void check(int status, int device, String method) {
        if (status != 0) {
            throw errors.failure(status, device, symbol(method));
        }
    }

    /**
     * Checks a call that was given the user's own bytes or names. Drivers refuse those with many codes, so each failure
     * that has no kind of its own is a {@link BadArgumentException}.
     *
     * @param refusal the start of the message, which says what was refused
     */
    public void checkInput(int status, int device, String method, String refusal) {
        if (status != 0) {
            AccelportException failure = errors.failure(status, device, symbol(method));
            throw failure instanceof DriverException || failure instanceof BadArgumentException
                    ? new BadArgumentException(refusal + ": " + failure.getMessage(), failure)
                    : failure;
        }
    }

    /** Makes a call that writes a handle, an address or a size to the address that it is given, and returns that. */
    public long longFrom(int device, String method, LongToIntFunction call) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            check(call.applyAsInt(out), device, method);
            return scratch.getLong(out);
        }
    }

    /** Makes a call that writes 32 bits, and returns those. */
    public int intFrom(int device, String method, LongToIntFunction call) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            check(call.applyAsInt(out), device, method);
            return scratch.getInt(out);
        }
    }

    /** Makes a call that writes milliseconds as a {@code float}, and returns them as nanoseconds. */
    public long nanosFrom(int device, String method, LongToIntFunction call) {
        return Math.round(Float.intBitsToFloat(intFrom(device, method, call)) * 1e6d);
    }

    /** Makes a call that writes a module, and takes its refusal as that of the user's image. */
    public long moduleFrom(int device, String method, LongToIntFunction call) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            checkInput(call.applyAsInt(out), device, method, "The driver refused the module");
            return scratch.getLong(out);
        }
    }

    /** Makes a call that looks a kernel up, and takes its refusal as that of the name. */
    public long kernelFrom(int device, String method, String name, KernelLookup call) {
        if (name.indexOf(0) >= 0) {
            throw new BadArgumentException("A kernel's name cannot hold a zero character.");
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            checkInput(call.find(scratch.string(name), out), device, method, "Cannot find the kernel '" + name + "'");
            return scratch.getLong(out);
        }
    }

    /** Asks for 32 bits that not every release or chip knows. Any failure means no answer. */
    public static OptionalInt intIfKnown(LongToIntFunction call) {
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            return call.applyAsInt(out) == 0 ? OptionalInt.of(scratch.getInt(out)) : OptionalInt.empty();
        }
    }

    /** Releases something after a wait for the work that may use it. A lost device runs no more, so that counts too. */
    public static void releaseAfter(Runnable wait, Runnable release) {
        try {
            wait.run();
        } catch (DeviceLostException lost) {
            try {
                release.run();
            } catch (AccelportException another) {
                lost.addSuppressed(another);
            }
            throw lost;
        }
        release.run();
    }

    /**
     * Refuses a handle from another process unless it has the vendor's length.
     *
     * @param what names the handle at the start of a sentence
     */
    public static void requireLength(byte[] handle, int length, String what) {
        if (handle.length != length) {
            throw new BadArgumentException(what + " has " + length + " bytes, but this one has " + handle.length + ".");
        }
    }

    /** Returns the C function behind a method; of several releases of it, the oldest. */
    public String symbol(String method) {
        for (Method declared : declarations.getMethods()) {
            Symbol symbol = declared.getName().equals(method) ? declared.getAnnotation(Symbol.class) : null;
            if (symbol != null) {
                return symbol.value()[symbol.value().length - 1];
            }
        }
        return method;
    }
}
