package io.accelport.plugin.npu;

/** The families of Ascend chips, which one library serves with different limits. */
enum Chip {
    ASCEND_310,
    ASCEND_910A,
    /** The 910B1 to 910B4, and any chip that is not known here. */
    ATLAS_A2,
    ATLAS_A3,
    ASCEND_950;

    /** Older releases name the chip only once a device is open. */
    static Chip of(AclApi api) {
        String name = String.valueOf(api.aclrtGetSocName());
        if (name.startsWith("Ascend310")) {
            return ASCEND_310;
        }
        if (name.startsWith("Ascend950") || name.startsWith("Ascend910_95")) {
            return ASCEND_950;
        }
        if (name.startsWith("Ascend910_93")) {
            return ATLAS_A3;
        }
        // A 910B without a digit after it is of the first generation.
        return name.matches("Ascend910(A|B|Pro[AB]|PremiumA)?\\b.*") ? ASCEND_910A : ATLAS_A2;
    }

    boolean isBeforeA2() {
        return this == ASCEND_310 || this == ASCEND_910A;
    }

    int mostPeers() {
        return this == ATLAS_A3 || this == ASCEND_950 ? Integer.MAX_VALUE : 8;
    }
}
