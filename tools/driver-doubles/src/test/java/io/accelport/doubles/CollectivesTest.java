package io.accelport.doubles;

import static io.accelport.doubles.Calls.OUT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Structure;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CollectivesTest {
    /** NCCL's id. */
    @Structure.FieldOrder("bytes")
    public static final class Bytes128 extends Structure implements Structure.ByValue {
        public byte[] bytes = new byte[128];
    }

    /** One of two ranks, on the device of the same number. */
    private record Rank(Rig rig, Calls library, int number, long communicator) {
        void queue(String verb, Object... leading) {
            Object[] arguments = Arrays.copyOf(leading, leading.length + 2);
            arguments[leading.length] = communicator;
            arguments[leading.length + 1] = 0L;
            library.ok(rig.spelled("nccl", "nccl", "cncl", "Hccl") + verb, arguments);
        }

        long holding(String ifFirst, String ifSecond) {
            return rig.holding(HexFormat.of().parseHex(number == 0 ? ifFirst : ifSecond));
        }

        String read(long address, int bytes) {
            assertThat(rig.synchronize(0)).isZero();
            return HexFormat.of().formatHex(rig.driver.read(address, bytes));
        }

        int awaitError() {
            int error;
            do {
                error = rig.driver.vendor() == Vendor.BANG
                        ? library.status("cnclGetCommAsyncError", communicator)
                        : (int) library.ok(
                                rig.spelled(
                                        "ncclCommGetAsyncError", "ncclCommGetAsyncError", "", "HcclGetCommAsyncError"),
                                communicator,
                                OUT);
            } while (error == 0);
            return error;
        }

        void abort() {
            library.ok(rig.spelled("ncclCommAbort", "ncclCommAbort", "cnclAbortComm", "HcclCommDestroy"), communicator);
        }
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void everyOperationGivesEachRankItsPart(Vendor vendor) {
        List<List<String>> results = onTwoRanks(vendor, rank -> {
            int uint8 = rank.rig.spelled(1, 1, 0x30, 7);
            int float32 = rank.rig.spelled(7, 7, 0x12, 4);
            long real = rank.holding("0000803f", "00000040");
            long source = rank.holding("01f2", "1020");
            long target = rank.rig.holding(new byte[8]);
            rank.queue("AllReduce", real, real, 1L, float32, 0);
            rank.queue("AllGather", source, target, 2L, uint8);
            rank.queue("ReduceScatter", source, target + 4, 1L, rank.rig.spelled(0, 0, 0x20, 0), 2);
            if (vendor == Vendor.NPU) {
                rank.queue("Broadcast", source, 2L, uint8, 1);
            } else {
                rank.queue("Broadcast", source, source, 2L, uint8, 1);
            }
            rank.queue(
                    rank.number == 0 ? "Send" : "Recv",
                    rank.number == 0 ? target : target + 5,
                    1L,
                    uint8,
                    1 - rank.number);
            return List.of(rank.read(real, 4), rank.read(target, 6), rank.read(source, 2));
        });

        assertThat(results)
                .containsExactly(
                        List.of("00004040", "01f210201000", "1020"), List.of("00004040", "01f210202001", "1020"));
    }

    @Test
    void ncclsOwnNumbersSelectArithmeticThatRoundsAndWraps() {
        record Case(String type, String operation, String first, String second, String expected) {}
        List<Case> cases = List.of(
                new Case("ncclFloat16", "ncclSum", "003c0100ff7b0068", "00400200ff7b003c", "00420300007c0068"),
                new Case("ncclBfloat16", "ncclProd", "004081bf", "40408140", "c04082c0"),
                new Case("ncclInt8", "ncclMin", "ff05", "0180", "ff80"),
                new Case("ncclUint8", "ncclSum", "ff05", "0280", "0185"),
                new Case("ncclInt32", "ncclAvg", "f8ffffff", "02000000", "fdffffff"),
                new Case("ncclFloat64", "ncclMax", "000000000000f0bf", "00000000000000c0", "000000000000f0bf"));
        Map<String, Long> numbers = HeaderProbe.nccl()
                .values(cases.stream()
                        .flatMap(it -> Stream.of(it.type, it.operation))
                        .toList());

        List<List<String>> results = onTwoRanks(
                Vendor.CUDA,
                rank -> cases.stream()
                        .map(it -> {
                            int bytes = it.first.length() / 2;
                            long count = 8L * bytes / Integer.parseInt(it.type.replaceAll("\\D", ""));
                            long address = rank.holding(it.first, it.second);
                            rank.queue(
                                    "AllReduce",
                                    address,
                                    address,
                                    count,
                                    numbers.get(it.type),
                                    numbers.get(it.operation));
                            return rank.read(address, bytes);
                        })
                        .toList());

        assertThat(results).containsOnly(cases.stream().map(Case::expected).toList());
    }

    @ParameterizedTest
    @EnumSource(Vendor.class)
    void aRankThatLeavesBecomesTheOthersErrorAndAbortingFreesTheStream(Vendor vendor) {
        List<Integer> errors = onTwoRanks(vendor, rank -> {
            int error = 0;
            if (rank.number == 0) {
                rank.queue("Recv", rank.rig.allocate(8L), 1L, rank.rig.spelled(0, 0, 0x20, 0), 1);
                error = rank.awaitError();
                if (vendor != Vendor.NPU) {
                    assertThat(rank.rig.driver.queuedTasks()).isOne();
                }
            }
            rank.abort();
            assertThat(rank.rig.synchronize(0)).isZero();
            return error;
        });

        assertThat(errors).containsExactly(vendor == Vendor.BANG ? 0x16 : vendor == Vendor.NPU ? 21 : 6, 0);
    }

    /** Joins an HCCL group as rank 1, adds a byte of 2, and dies without a word. */
    static final class ShortLivedRank {
        public static void main(String[] arguments) {
            Calls acl = new Calls(Path.of(arguments[0]));
            Calls hccl = new Calls(Path.of(arguments[0]).resolveSibling("libhccl.so"));
            acl.ok("aclInit", 0L);
            acl.ok("aclrtSetDevice", 0);
            long address = acl.ok("aclrtMalloc", OUT, 1L, 0);
            acl.ok("aclrtMemset", address, 1L, 2, 1L);
            long communicator =
                    hccl.ok("HcclCommInitRootInfo", 2, HexFormat.of().parseHex(arguments[1]), 1, OUT);
            hccl.ok("HcclAllReduce", address, address, 1L, 0, 0, communicator, 0L);
            acl.ok("aclrtSynchronizeStream", 0L);
            Runtime.getRuntime().halt(0);
        }
    }

    @Test
    void aRankMayBeAnotherProcessWhoseDeathIsNoticed() throws Exception {
        try (Rig rig = new Rig(Vendor.NPU);
                Calls hccl = new Calls(rig.driver.library("libhccl.so"))) {
            byte[] id = new byte[4108];
            hccl.ok("HcclGetRootInfo", id);
            ChildJvm other = new ChildJvm(
                    ShortLivedRank.class, rig.driver, HexFormat.of().formatHex(id));
            Rank rank = join(rig, hccl, id, 0);
            long address = rig.holding((byte) 1);

            rank.queue("AllReduce", address, address, 1L, 0, 0);
            assertThat(rank.read(address, 1)).isEqualTo("03");

            other.awaitSuccess();
            rank.queue("AllReduce", address, address, 1L, 0, 0);
            assertThat(rank.awaitError()).isEqualTo(21);
        }
    }

    @Test
    void ranksThatDisagreeAreAViolation() {
        List<List<String>> violations = onTwoRanks(Vendor.CUDA, rank -> {
            long address = rank.rig.allocate(8L);
            rank.queue("AllReduce", address, address, 1L + rank.number, 0, 0);
            assertThat(rank.awaitError()).isEqualTo(5);
            return rank.rig.driver.violations();
        });

        assertThat(violations).allSatisfy(seen -> assertThat(seen).anyMatch(it -> it.contains("do not match")));
    }

    @Test
    void cnclRefusesAnIdCutShortAfter128Bytes() {
        try (Rig rig = new Rig(Vendor.BANG);
                Calls cncl = new Calls(rig.driver.library("libcncl.so"))) {
            byte[] id = new byte[136];
            cncl.ok("cnclGetCliqueId", id);
            Arrays.fill(id, 128, 136, (byte) 0);

            assertThat(cncl.status("cnclInitComms", OUT, 1, new int[1], new int[1], 1, id))
                    .isEqualTo(7);
        }
    }

    private static <T> List<T> onTwoRanks(Vendor vendor, Function<Rank, T> work) {
        try (Rig rig = new Rig(DriverDouble.builder(vendor).set("clique_id_once", 0));
                Calls library = new Calls(
                        rig.driver.library(rig.spelled("libnccl.so.2", "librccl.so.1", "libcncl.so", "libhccl.so")))) {
            byte[] id = new byte[rig.spelled(128, 128, 136, 4108)];
            library.ok(rig.spelled("ncclGetUniqueId", "ncclGetUniqueId", "cnclGetCliqueId", "HcclGetRootInfo"), id);
            List<CompletableFuture<T>> ranks = IntStream.range(0, 2)
                    .mapToObj(number -> CompletableFuture.supplyAsync(
                            () -> work.apply(join(rig, library, id, number)), task -> new Thread(task).start()))
                    .toList();
            return ranks.stream().map(CompletableFuture::join).toList();
        }
    }

    private static Rank join(Rig rig, Calls library, byte[] id, int number) {
        rig.bind(number);
        Bytes128 byValue = new Bytes128();
        byValue.bytes = Arrays.copyOf(id, 128);
        long communicator = switch (rig.driver.vendor()) {
            case CUDA, HIP -> library.ok("ncclCommInitRank", OUT, 2, byValue, number);
            case BANG -> library.ok("cnclInitComms", OUT, 1, new int[] {number}, new int[] {number}, 2, id);
            case NPU -> library.ok("HcclCommInitRootInfo", 2, id, number, OUT);
        };
        return new Rank(rig, library, number, communicator);
    }
}
