package io.accelport.spi.kernel;

import io.accelport.spi.Capability;
import java.util.Set;

/** Handles of the vendor's maths libraries, each tied to one stream. */
public interface LibraryHandles extends Capability {
    /** Returns the lower-case names of the libraries that the plugin knows. It loads none of them. */
    Set<String> libraries();

    /**
     * Creates a handle whose work goes to the stream.
     *
     * @param library one of the {@link #libraries}
     * @throws io.accelport.spi.BackendUnavailableException if that library is not installed
     */
    long createHandle(int device, long stream, String library);

    /** Destroys a handle, after its stream's work has finished and before the stream is destroyed. */
    void destroyHandle(int device, String library, long handle);
}
