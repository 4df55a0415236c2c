package io.accelport.benchmarks.startup;

/** What any Java program costs. */
public final class Empty {
    private Empty() {}

    public static void main(String[] args) {}
}
