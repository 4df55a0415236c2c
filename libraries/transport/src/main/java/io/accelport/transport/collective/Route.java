package io.accelport.transport.collective;

import io.accelport.runtime.DeviceStream;
import io.accelport.spi.ElementType;
import io.accelport.spi.collective.Reduction;
import io.accelport.transport.Tensor;
import java.util.List;

/** What carries a {@link Communicator}'s operations, whose arguments that has checked. */
interface Route {
    boolean supports(ElementType type);

    boolean supports(Reduction reduction);

    boolean supports(ElementType type, Reduction reduction);

    void allReduce(DeviceStream stream, Tensor source, Tensor target, Reduction reduction);

    void broadcast(DeviceStream stream, Tensor tensor, int root);

    void allGather(DeviceStream stream, Tensor source, Tensor target);

    void reduceScatter(DeviceStream stream, Tensor source, Tensor target, Reduction reduction);

    void send(DeviceStream stream, Tensor source, int peer);

    void receive(DeviceStream stream, Tensor target, int peer);

    void exchange(DeviceStream stream, List<Exchange.Part> parts);

    void barrier(DeviceStream stream);

    /** Waits for a stream, and throws if its operations may not have given their results. */
    void await(DeviceStream stream);

    /** Runs before an operation that reads its tensors. */
    default void catchUp(DeviceStream stream) {}

    /** Gives up. Any thread may call, also while another is in an operation. */
    void abort();

    /** Leaves in good order. */
    void leave();

    static long countOf(Tensor tensor) {
        return tensor.data().size() / tensor.elementType().bytes();
    }
}
