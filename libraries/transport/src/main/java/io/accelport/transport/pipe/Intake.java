package io.accelport.transport.pipe;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a socket has given and that nobody has taken yet. As the socket's allocator, it also has the bulk of a
 * chunk read straight into that chunk's memory.
 */
final class Intake extends DefaultMaxMessagesRecvByteBufAllocator {
    private static final int SMALL_READ_BYTES = 16 << 10;
    private static final int MOST_READS_IN_A_ROW = 16;

    private final Deque<ByteBuf> backlog = new ArrayDeque<>();

    /** The buffer that the last {@link #fill} could not complete. */
    private @Nullable ByteBuffer hungry;

    private @Nullable ByteBuf viewOfHungry;

    Intake() {
        super(MOST_READS_IN_A_ROW);
    }

    // A ByteBuf's equals compares contents, and this asks whether it is the very view that was handed out.
    @SuppressWarnings("ReferenceEquality")
    void add(ByteBuf bytes) {
        if (bytes == viewOfHungry && hungry != null) {
            hungry.position(hungry.position() + bytes.readableBytes());
            bytes.release();
        } else if (bytes.isReadable()) {
            backlog.add(bytes);
        } else {
            bytes.release();
        }
        viewOfHungry = null;
    }

    /** Moves what there is into a buffer, and tells whether that is full. */
    boolean fill(ByteBuffer target) {
        while (target.hasRemaining() && !backlog.isEmpty()) {
            ByteBuf first = backlog.getFirst();
            int limit = target.limit();
            first.readBytes(target.limit(target.position() + Math.min(target.remaining(), first.readableBytes())));
            target.limit(limit);
            if (!first.isReadable()) {
                backlog.removeFirst().release();
            }
        }
        hungry = target.hasRemaining() ? target : null;
        return hungry == null;
    }

    boolean isEmpty() {
        return backlog.isEmpty();
    }

    /** Tells whether the reader waits for the peer, and not for a device or its user. */
    boolean isHungry() {
        return hungry != null && hungry.hasRemaining() && backlog.isEmpty();
    }

    /** Drops the backlog, and never touches an earlier target again. */
    void clear() {
        hungry = null;
        backlog.forEach(ByteBuf::release);
        backlog.clear();
    }

    @Override
    public ExtendedHandle newHandle() {
        return new MaxMessageHandle() {
            @Override
            public int guess() {
                return SMALL_READ_BYTES;
            }

            @Override
            public ByteBuf allocate(ByteBufAllocator allocator) {
                ByteBuffer target = hungry;
                if (target == null || !target.isDirect() || target.remaining() < guess() || !backlog.isEmpty()) {
                    return super.allocate(allocator);
                }
                ByteBuf view = Unpooled.wrappedBuffer(target.slice()).clear();
                viewOfHungry = view;
                return view;
            }
        };
    }
}
