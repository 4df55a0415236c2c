package io.accelport.vendortests;

/** All of the inherited tests but the conformance suite, which is {@link DoubleConformance}. */
public interface VendorContract
        extends StartupContract,
                DeviceContract,
                MappedPagesContract,
                RuntimeContract,
                KernelContract,
                HandoverContract,
                CollectivesContract {}
