package io.accelport.runtime.plan;

import java.time.Duration;

/** The device's time for one step of a {@link Plan}. Immutable. */
public final class StepTime {
    private final String step;
    private final String alternative;
    private final Duration time;

    StepTime(String step, String alternative, Duration time) {
        this.step = step;
        this.alternative = alternative;
        this.time = time;
    }

    /** Returns the step's name. */
    public String step() {
        return step;
    }

    /** Returns the name of the alternative that ran, which for a step with only one is the step's own. */
    public String alternative() {
        return alternative;
    }

    /** Returns the time from the start of the step's work to its end. */
    public Duration time() {
        return time;
    }

    @Override
    public String toString() {
        return (step.equals(alternative) ? step : step + " (" + alternative + ")") + ": " + time.toNanos() / 1000
                + " us";
    }
}
