/** Cambricon MLUs, through CNRT, CNDrv, CNNL and CNCL. */
@NullMarked
package io.accelport.plugin.bang;

import org.jspecify.annotations.NullMarked;
