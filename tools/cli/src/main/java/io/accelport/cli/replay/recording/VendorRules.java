package io.accelport.cli.replay.recording;

/** How a vendor's build of PyTorch's allocator differs in where it puts a block. */
public enum VendorRules {
    /** PyTorch's own, for NVIDIA and AMD. */
    CUDA("cuda", "PyTorch's for CUDA and HIP", 0, 0),
    /** torch_npu's. */
    NPU("npu", "torch_npu's, which pad each request by 32 bytes", 32, 16 << 10),
    /** torch_npu's before it aligned large blocks, or with {@code base_addr_aligned_kb:0}. */
    NPU_UNALIGNED(
            "npu-unaligned", "torch_npu's, which pad each request by 32 bytes, with no large block aligned", 32, 0);

    /** The smallest block that is aligned. */
    public static final long ALIGNED_FROM = 2 << 20;

    private final String label;
    private final String description;
    private final int padding;
    private final int alignment;

    VendorRules(String label, String description, int padding, int alignment) {
        this.label = label;
        this.description = description;
        this.padding = padding;
        this.alignment = alignment;
    }

    public String label() {
        return label;
    }

    public String description() {
        return description;
    }

    /** The bytes added to a request before it is rounded. */
    public int padding() {
        return padding;
    }

    /** The multiple that a large block in an expandable segment is moved up to if it has the room, or 0. */
    public int alignment() {
        return alignment;
    }
}
