package io.accelport.conformance.programs;

/** One step of a random program. Its numbers pick among whatever is live by then, so every list of steps is valid. */
record Step(Kind kind, int stream, int first, int second, int detail) {
    enum Kind {
        NEW_STREAM(2),
        CLOSE_STREAM(1),
        ALLOCATE(8),
        CLOSE_BUFFER(6),
        FILL(3),
        UPLOAD(4),
        COPY(8),
        DOWNLOAD(6),
        DOWNLOAD_AND_BLOCK(1),
        RECORD(2),
        WAIT(2),
        CLOSE_EVENT(1),
        SYNCHRONIZE(1),
        EMPTY_CACHE(1),
        /** Changes which stream is ahead, in a way that the program cannot observe. */
        JOLT(3),
        HAND_OVER(1);

        final int weight;

        Kind(int weight) {
            this.weight = weight;
        }
    }
}
