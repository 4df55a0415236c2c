package io.accelport.conformance.mutants;

import static io.accelport.conformance.mutants.Mutant.mutant;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceProperties;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.AssertionMemory;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.KernelImage.Form;
import io.accelport.spi.kernel.KernelParameter;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Faults in forms, parameters, portable kernels and limits. */
final class PortableMutants {
    static final List<Mutant> ALL = List.of(
            mutant(
                    "K8",
                    "a list of forms without the self-test's",
                    "to include SOURCE",
                    faults -> faults.replace("forms", call -> Set.of(Form.BINARY))),
            mutant(
                    "K9",
                    "a pointer reported as a long",
                    "an address and a 64-bit count",
                    faults -> reportParameters(faults, "long bytes, long count")),
            wrongWord("Q1", "a constant array that reads wrong", 2, "constant array"),
            wrongWord("Q2", "a wrong group along y", 6, "get_group_id(1)"),
            wrongWord("Q3", "shared memory that loses a word", 1, "shared memory"),
            wrongWord("Q4", "an increment that is lost", 3, "atomic_inc"),
            wrongWord("Q5", "a coarse reciprocal square root", 1, "rsqrt(x)"),
            wrongWord("Q6", "a wrong unsigned minimum", 2, "min(u, v)"),
            wrongWord("Q7", "a tie that is rounded wrongly", 4, "vstore_half"),
            mutant(
                    "Q8",
                    "an error that counts the prelude's lines",
                    "line 4 of faulty.cl",
                    faults -> faults.misreport(
                            "loadModule", message -> new BadArgumentException(message.replace(":4:", ":87:")))),
            mutant(
                    "Q9",
                    "a float reported as an int",
                    "parameter 5",
                    faults -> reportParameters(faults, "int *out, char a, long4 b, short c, long d, int e, int f")),
            wrongWord("Q10", "a structure that is packed without padding", 2, "each argument"),
            mutant(
                    "Q11",
                    "an assertion with the header's line",
                    "bounded.cl:50",
                    faults -> faults.instead("launch", call -> {
                        call.proceed();
                        HostRegion.at(((KernelArguments) call.arguments()[4]).bits(2), AssertionMemory.BYTES)
                                .window(Integer.BYTES + 3L * AssertionMemory.TEXT_BYTES, Integer.BYTES)
                                .putInt(50);
                    })),
            misreported(
                    "N1",
                    "an architecture with its features",
                    "one word",
                    facts -> facts.withArchitecture("gfx942:sramecc+:xnack-")),
            misreported(
                    "N2",
                    "a largest allocation that is not the driver's",
                    "it succeeded",
                    facts -> facts.withMaxAllocationBytes(1 << 20)),
            mutant(
                    "N3",
                    "a kernel's block above the device's",
                    "it has 4096",
                    faults -> faults.replace("maxBlockThreads", call -> OptionalInt.of(4096))),
            misreported(
                    "N3",
                    "a largest block that is not the driver's",
                    "it succeeded",
                    facts -> facts.withMaxBlockThreads(8)),
            misreported("N4", "shared memory counted in KiB", "it succeeded", facts -> facts.withMaxSharedBytes(48)),
            mutant(
                    "N5",
                    "an oversized kernel that is skipped in silence",
                    "it succeeded",
                    faults ->
                            faults.replace("loadModule findKernel", call -> 1L).ignore("launch")));

    private PortableMutants() {}

    private static void reportParameters(Faults faults, String declarations) {
        faults.replace("parameters", call -> Optional.of(KernelParameter.parseAll(declarations)));
    }

    private static Mutant misreported(String rule, String fault, String clue, UnaryOperator<DeviceProperties> change) {
        return mutant(
                rule,
                fault,
                clue,
                faults -> faults.replace("properties", call -> change.apply((DeviceProperties) call.proceed())));
    }

    /** Changes the second byte of one word of the result, which is under a hundredth of a float. */
    private static Mutant wrongWord(String rule, String fault, long word, String clue) {
        return mutant(
                rule,
                fault,
                clue,
                faults -> faults.instead("launch", call -> {
                    call.proceed();
                    HostSide host = new HostSide(call.sound());
                    long address = ((KernelArguments) call.arguments()[4]).bits(0) + word * Integer.BYTES + 1;
                    byte[] bytes = host.read(call.device(), call.number(1), address, 1);
                    bytes[0] ^= 1;
                    host.write(call.device(), call.number(1), address, bytes);
                }));
    }
}
