import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.fs.HFileSystem;

/**
 * What the Java peers share. Each prints the seconds that its work took, without the JVM's start.
 */
final class Peer
{
    static final Configuration CONF = HBaseConfiguration.create();
    static final byte[] FAMILY = {'d'};

    interface Task
    {
        void run(int index) throws Exception;
    }

    /** Verifies HBase's checksums, and has no .crc side files. */
    static FileSystem fileSystem() throws IOException
    {
        return new HFileSystem(CONF, true);
    }

    static Path path(String name)
    {
        return new Path(new File(name).toURI());
    }

    /** The places of the columns that follow the key, in the order that a row stores them. */
    static int[] storedOrder(String[] columns)
    {
        return IntStream.range(1, columns.length)
            .boxed()
            .sorted(Comparator.comparing(i -> columns[i]))
            .mapToInt(i -> i)
            .toArray();
    }

    /** Runs each of `count` tasks on a thread of its own. */
    static void together(int count, Task task) throws Exception
    {
        List<Callable<Object>> tasks = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            tasks.add(() -> {
                task.run(index);
                return null;
            });
        }
        var threads = Executors.newFixedThreadPool(count);
        try {
            for (var outcome : threads.invokeAll(tasks))
                outcome.get();
        } finally {
            threads.shutdown();
        }
    }

    static void finish(long startedNanos, String checksum)
    {
        System.out.println((System.nanoTime() - startedNanos) / 1e9 + " " + checksum);
        Runtime.getRuntime().halt(0);
    }
}
