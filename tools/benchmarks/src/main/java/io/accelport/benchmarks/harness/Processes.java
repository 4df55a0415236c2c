package io.accelport.benchmarks.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Arrays;

/** Runs other programs. What they say on standard error goes to ours. */
public final class Processes {
    private Processes() {}

    /** Describes a command that sees none of the environment's allocator settings or Accelport options. */
    public static ProcessBuilder command(Object... words) {
        ProcessBuilder command =
                new ProcessBuilder(Arrays.stream(words).map(Object::toString).toList());
        command.environment().keySet().removeIf(name -> name.matches("(PYTORCH|ACCELPORT|FAKE_CUDA)_.*"));
        return command.redirectError(ProcessBuilder.Redirect.INHERIT);
    }

    /** Returns the standard output of a command that must succeed. */
    public static String run(ProcessBuilder command) {
        String program = command.command().get(0);
        try {
            Process process = command.start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            int status = process.onExit().join().exitValue();
            if (status != 0) {
                throw new CannotRunException(program + " exited with " + status + ".");
            }
            return output.strip();
        } catch (IOException e) {
            throw new CannotRunException("It needs " + program + ". " + e.getMessage(), e);
        }
    }
}
