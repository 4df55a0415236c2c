package io.accelport.spark;

import io.accelport.transport.TransportException;
import io.accelport.transport.TransportException.Reason;
import io.accelport.transport.collective.Rendezvous;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.spark.BarrierTaskContext;

/** The tasks of a barrier stage meet through Spark's driver. */
record BarrierRendezvous(BarrierTaskContext task) implements Rendezvous {
    @Override
    public List<String> exchange(String name, int worldSize, int rank, String card, Duration timeout) {
        // Spark's own timeout is a year unless the whole application sets another, so the wait is on another thread.
        FutureTask<String[]> cards = new FutureTask<>(() -> task.allGather(card));
        Thread thread = new Thread(cards, "accelport-rendezvous");
        thread.setDaemon(true);
        thread.start();
        String awaited = "the " + worldSize + " tasks of stage " + task.stageId() + " to join '" + name + "'";
        try {
            return List.of(cards.get(timeout.toNanos(), TimeUnit.NANOSECONDS));
        } catch (TimeoutException e) {
            throw new TransportException(
                    Reason.TIMEOUT, "Timed out after " + timeout.toMillis() + " ms waiting for " + awaited + ".", e);
        } catch (ExecutionException e) {
            throw new TransportException(Reason.CONNECTION, "Failed waiting for " + awaited + ": " + e.getCause(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TransportException(Reason.CLOSED, "Interrupted while waiting for " + awaited + ".", e);
        } finally {
            cards.cancel(true);
        }
    }
}
