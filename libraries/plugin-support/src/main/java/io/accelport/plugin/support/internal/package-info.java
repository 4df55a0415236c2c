/** What the packages of this module share. None of it is API. */
@NullMarked
package io.accelport.plugin.support.internal;

import org.jspecify.annotations.NullMarked;
