/** The embedding model beside LangChain4j's own. */
@NullMarked
package io.accelport.benchmarks.embed;

import org.jspecify.annotations.NullMarked;
