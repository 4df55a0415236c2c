/**
 * What the CUDA, HIP, BANG and NPU plugins must do beyond the SPI's rules, as tests that each of them inherits from {@link
 * io.accelport.vendortests.VendorContract}. They run on the fake drivers, which can count calls and inject faults.
 */
@NullMarked
package io.accelport.vendortests;

import org.jspecify.annotations.NullMarked;
