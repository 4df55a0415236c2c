package io.accelport.conformance.internal.leaks;

/**
 * Calls that should leave nothing behind.
 *
 * @param what says what one round does, as in "creating and destroying a stream"
 * @param rounds how many make a full batch, in which a small leak must add up to more than a gauge's floor
 */
public record Activity(String what, int rounds, Runnable round) {}
