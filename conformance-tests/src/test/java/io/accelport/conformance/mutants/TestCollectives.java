package io.accelport.conformance.mutants;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DriverException;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Collectives;
import io.accelport.spi.collective.Reduction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Collectives on 32-bit integers, among ranks that meet in a folder and so may be in different processes. */
record TestCollectives(HostSide host, Path folder) implements Collectives {
    static final int ID_BYTES = 36;

    private static final Map<Long, Member> MEMBERS = new ConcurrentHashMap<>();
    private static final AtomicLong LAST_HANDLE = new AtomicLong();

    private record Member(Path group, int size, int rank, AtomicInteger step) {}

    @Override
    public boolean supports(ElementType type) {
        return type == ElementType.INT32 || type == ElementType.UINT32;
    }

    @Override
    public boolean supports(Reduction reduction) {
        return true;
    }

    @Override
    public byte[] newGroupId(int device) {
        return UUID.randomUUID().toString().getBytes(UTF_8);
    }

    @Override
    public long join(int device, byte[] groupId, int worldSize, int rank) {
        if (groupId.length != ID_BYTES) {
            throw new BadArgumentException("A group id has " + ID_BYTES + " bytes.");
        }
        Path group = folder.resolve(UUID.nameUUIDFromBytes(groupId).toString());
        long handle = LAST_HANDLE.incrementAndGet();
        MEMBERS.put(handle, new Member(group, worldSize, rank, new AtomicInteger()));
        return handle;
    }

    @Override
    public void leave(int device, long communicator) {
        MEMBERS.remove(communicator);
    }

    @Override
    public void abort(int device, long communicator) {
        leave(device, communicator);
    }

    @Override
    public void checkHealth(int device, long communicator) {}

    @Override
    public void allReduce(
            int device,
            long stream,
            long group,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction how) {
        host.write(device, stream, target, reduce(exchange(group, host.read(device, stream, source, 4 * count)), how));
    }

    @Override
    public void broadcast(int device, long stream, long group, long address, long count, ElementType type, int root) {
        List<byte[]> parts = exchange(group, host.read(device, stream, address, 4 * count));
        host.write(device, stream, address, parts.get(root));
    }

    @Override
    public void allGather(int device, long stream, long group, long source, long target, long count, ElementType type) {
        List<byte[]> parts = exchange(group, host.read(device, stream, source, 4 * count));
        for (int rank = 0; rank < parts.size(); rank++) {
            host.write(device, stream, target + 4 * count * rank, parts.get(rank));
        }
    }

    @Override
    public void reduceScatter(
            int device,
            long stream,
            long group,
            long source,
            long target,
            long count,
            ElementType type,
            Reduction how) {
        Member member = MEMBERS.get(group);
        int part = (int) (4 * count);
        byte[] all = reduce(exchange(group, host.read(device, stream, source, 4 * count * member.size)), how);
        host.write(device, stream, target, Arrays.copyOfRange(all, member.rank * part, (member.rank + 1) * part));
    }

    @Override
    public void send(int device, long stream, long group, long source, long count, ElementType type, int peer) {
        exchange(group, host.read(device, stream, source, 4 * count));
    }

    @Override
    public void receive(int device, long stream, long group, long target, long count, ElementType type, int peer) {
        host.write(device, stream, target, exchange(group, new byte[0]).get(peer));
    }

    /** Returns what every rank brought to this step. A rank that waits in vain gives up once the folder is deleted. */
    private List<byte[]> exchange(long communicator, byte[] own) {
        Member member = MEMBERS.get(communicator);
        String step = member.group + "-" + member.step.incrementAndGet() + "-";
        try {
            Path draft = Files.write(Path.of(step + member.rank + ".draft"), own);
            Files.move(draft, Path.of(step + member.rank), StandardCopyOption.ATOMIC_MOVE);
            List<byte[]> parts = new ArrayList<>();
            while (parts.size() < member.size) {
                Path next = Path.of(step + parts.size());
                if (Files.exists(next)) {
                    parts.add(Files.readAllBytes(next));
                } else if (Files.exists(folder)) {
                    LockSupport.parkNanos(500_000);
                } else {
                    throw new DriverException("The other rank never came.");
                }
            }
            return parts;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static byte[] reduce(List<byte[]> parts, Reduction how) {
        ByteBuffer result = ByteBuffer.allocate(parts.get(0).length).order(ByteOrder.nativeOrder());
        while (result.hasRemaining()) {
            int[] values = parts.stream()
                    .mapToInt(
                            part -> ByteBuffer.wrap(part).order(result.order()).getInt(result.position()))
                    .toArray();
            IntSummaryStatistics all = Arrays.stream(values).summaryStatistics();
            result.putInt(
                    switch (how) {
                        case SUM -> (int) all.getSum();
                        case PRODUCT -> Arrays.stream(values).reduce(1, Math::multiplyExact);
                        case MAX -> all.getMax();
                        case MIN -> all.getMin();
                        case AVERAGE -> (int) all.getAverage();
                    });
        }
        return result.array();
    }
}
