package io.accelport.runtime.internal.timeline;

/** The kinds of call that a timeline shows. Their names and categories are part of the file's format. */
public enum Activity {
    LAUNCH("launch", "launch", true),
    GEMM("gemm", "gemm", true),
    GRAPH("graph", "graph", true),
    CAPTURE("capture", "graph", false),
    FILL("fill", "copy", true),
    COPY("copy", "copy", true),
    UPLOAD("upload", "copy", true),
    DOWNLOAD("download", "copy", true),
    WAIT_FOR("waitFor", "wait", true),
    SYNCHRONIZE("synchronize", "wait", false),
    ALLOCATE("allocate", "memory", false),
    FREE("free", "memory", false),
    SWAP("swap", "swap", false),
    RANGE("range", "range", true);

    private final String title;
    private final String category;
    private final boolean onStream;

    Activity(String title, String category, boolean onStream) {
        this.title = title;
        this.category = category;
        this.onStream = onStream;
    }

    /** Returns the name of a span that has none of its own. */
    public String title() {
        return title;
    }

    String category() {
        return category;
    }

    /** Tells whether it takes time on a stream too, and not only on the calling thread. */
    public boolean isOnStream() {
        return onStream;
    }
}
