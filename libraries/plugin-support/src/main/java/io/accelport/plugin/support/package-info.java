/**
 * Finds, binds and unloads a vendor's native library.
 *
 * <pre>{@code
 * interface AcmeApi {
 *     @Symbol("acmeMalloc_v2")
 *     int acmeMalloc(long addressOut, long bytes);
 * }
 *
 * DriverLibrary library = LibrarySearch.of("acme", "the Acme driver").linux("libacme.so.1").open(context);
 * AcmeApi api = library.bind(MethodHandles.lookup(), AcmeApi.class);
 * try (Scratch scratch = Scratch.open()) {
 *     long out = scratch.word();
 *     errors.check(api.acmeMalloc(out, bytes), device, "acmeMalloc");
 *     return scratch.getLong(out);
 * }
 * }</pre>
 *
 * <p>Only 64-bit processes are supported, so every pointer and {@code size_t} is a {@code long}.
 */
@NullMarked
package io.accelport.plugin.support;

import org.jspecify.annotations.NullMarked;
