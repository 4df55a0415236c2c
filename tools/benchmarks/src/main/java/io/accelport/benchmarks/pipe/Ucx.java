package io.accelport.benchmarks.pipe;

import io.accelport.benchmarks.harness.CannotRunException;
import io.accelport.benchmarks.harness.Cost;
import io.accelport.benchmarks.harness.Processes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** UCX's own benchmark between two processes, over its shared-memory transports. */
final class Ucx {
    /** Its server listens on every address, so both ends run in a network namespace that has only a loopback. */
    private static final String SCRIPT = """
            ip link set lo up
            test=(-t tag_bw -s "$1" -n 40 -w 8 -O 1 -f -v)
            timeout 120 "$0" "${test[@]}" >/dev/null &
            for try in {1..50}; do sleep 0.1; ss -ltnH | grep -q . && break; done
            timeout 120 "$0" 127.0.0.1 "${test[@]}"
            """;

    private Ucx() {}

    /** Returns the median time of a message. */
    static Cost measure(int bytes) {
        String cache = Objects.requireNonNullElse(
                System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
        Path program = Path.of(
                Objects.requireNonNullElse(System.getenv("CI_TOOLS"), cache + "/accelport-ci"), "ucx/bin/ucx_perftest");
        if (!Files.isExecutable(program)) {
            throw new CannotRunException("It needs " + program + ", from conda-forge's ucx. See docs/performance.md.");
        }
        ProcessBuilder command =
                Processes.command("unshare", "--map-root-user", "--net", "bash", "-ec", SCRIPT, program, bytes);
        command.environment().put("UCX_TLS", "sm,self");
        List<String> lines = Processes.run(command).lines().toList();
        // The iterations come first, and then the median in microseconds.
        return Cost.ofNanos(
                1000 * Double.parseDouble(lines.get(lines.size() - 1).split(",", -1)[1]));
    }
}
