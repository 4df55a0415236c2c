package io.accelport.plugin.opencl;

import io.accelport.plugin.support.DriverErrors;
import io.accelport.plugin.support.Scratch;
import io.accelport.spi.DeviceLostException;

/** Makes, queries and releases the {@code cl_event}s of commands. Zero and odd numbers stand for no such event. */
record CommandEvents(OpenClApi api, DriverErrors errors) {
    /** One {@code clEnqueue...} call. */
    @FunctionalInterface
    interface Command {
        int enqueue(Scratch scratch, long eventOut);
    }

    static boolean isRecorded(long event) {
        return event != 0 && event % 2 == 0;
    }

    /** Returns the command's event, for the caller to release. */
    long enqueue(int device, String call, Command command) {
        try (Scratch scratch = Scratch.open()) {
            long eventOut = scratch.word();
            errors.check(command.enqueue(scratch, eventOut), device, call);
            return scratch.getLong(eventOut);
        }
    }

    /** Returns an event, for the caller to release, that also covers what other native code put on the queue. */
    long marker(int device, long queue) {
        long marker = enqueue(
                device,
                "clEnqueueMarkerWithWaitList",
                (scratch, out) -> api.clEnqueueMarkerWithWaitList(queue, 0, 0, out));
        int status = api.clFlush(queue);
        if (status != 0) {
            api.clReleaseEvent(marker);
            throw errors.failure(status, device, "clFlush");
        }
        return marker;
    }

    boolean isFinished(int device, long event) {
        if (!isRecorded(event)) {
            return true;
        }
        try (Scratch scratch = Scratch.open()) {
            long out = scratch.word();
            errors.check(
                    api.clGetEventInfo(event, OpenClApi.CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, out, 0),
                    device,
                    "clGetEventInfo");
            int status = scratch.getInt(out);
            if (status < 0) {
                throw new DeviceLostException(errors.describe(status, device, "a queued command"));
            }
            return status == OpenClApi.CL_COMPLETE;
        }
    }

    void release(long event) {
        if (isRecorded(event)) {
            api.clReleaseEvent(event);
        }
    }
}
