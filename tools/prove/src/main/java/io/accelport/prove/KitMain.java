package io.accelport.prove;

import io.accelport.cli.Main;
import java.util.List;

/** The {@code accelport} command with {@code prove} added. */
public final class KitMain {
    private KitMain() {}

    public static void main(String[] args) {
        Main.runAndExit(terminal -> List.of(new ProveCommand(terminal)), args);
    }
}
