/** What a rule works with: an open backend, known bytes, late work, and the clean-up after it. */
@NullMarked
package io.accelport.conformance.internal.rig;

import org.jspecify.annotations.NullMarked;
