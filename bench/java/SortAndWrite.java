import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * SortAndWrite TSV COLUMNS TIMESTAMP FOLDER THREADS SHARED: sorts lines in memory by their first
 * field, and writes an HFile on each thread. Empty fields give no cell.
 */
final class SortAndWrite
{
    private record Line(long prefix, int start, int keyEnd)
    {
    }

    private static byte[] text;
    private static int shared; // How many bytes all keys begin with.

    private static int find(int from, char end)
    {
        while (text[from] != end && text[from] != '\n')
            from++;
        return from;
    }

    private static List<Line> linesBetween(int from, int to)
    {
        List<Line> lines = new ArrayList<>();
        for (int at = from == 0 ? 0 : find(from - 1, '\n') + 1; at < to;) {
            int keyEnd = find(at, '\t');
            lines.add(new Line(Bytes.toLong(text, at + shared), at, keyEnd));
            at = find(keyEnd, '\n') + 1;
        }
        return lines;
    }

    private static int compare(Line a, Line b)
    {
        return a.prefix != b.prefix
            ? Long.compareUnsigned(a.prefix, b.prefix)
            : Arrays.compareUnsigned(text, a.start, a.keyEnd, text, b.start, b.keyEnd);
    }

    private static void write(List<Line> lines, String[] columns, long timestamp,
                              StoreFileWriter writer) throws IOException
    {
        byte[][] names = Bytes.toByteArrays(columns);
        int[] order = Peer.storedOrder(columns);
        int[] ends = new int[names.length];
        for (Line line : lines) {
            ends[0] = line.keyEnd;
            for (int i = 1; i < ends.length; i++)
                ends[i] = find(ends[i - 1] + 1, '\t');
            for (int i : order) {
                int start = ends[i - 1] + 1;
                if (start < ends[i])
                    writer.append(new KeyValue(text, line.start, line.keyEnd - line.start,
                                               Peer.FAMILY, 0, 1, names[i], 0, names[i].length,
                                               timestamp, KeyValue.Type.Put, text, start,
                                               ends[i] - start));
            }
        }
        writer.close();
    }

    private static StoreFileWriter open(FileSystem fs, String file, int rows) throws IOException
    {
        return new StoreFileWriter.Builder(Peer.CONF, CacheConfig.DISABLED, fs)
            .withFilePath(Peer.path(file))
            .withBloomType(BloomType.ROW)
            .withMaxKeyCount(rows)
            .withFileContext(new HFileContextBuilder()
                                 .withCompression(Compression.Algorithm.SNAPPY)
                                 .withDataBlockEncoding(DataBlockEncoding.FAST_DIFF)
                                 .build())
            .build();
    }

    public static void main(String[] args) throws Exception
    {
        FileSystem fs = Peer.fileSystem();
        int threads = Integer.parseInt(args[4]);
        shared = Integer.parseInt(args[5]);
        long started = System.nanoTime();
        text = Files.readAllBytes(Paths.get(args[0]));
        List<List<Line>> parts = new ArrayList<>(Collections.nCopies(threads, null));
        long size = text.length;
        Peer.together(threads, i -> {
            parts.set(i, linesBetween((int)(size * i / threads), (int)(size * (i + 1) / threads)));
        });
        Line[] lines = parts.stream().flatMap(List::stream).toArray(Line[] ::new);
        Arrays.parallelSort(lines, SortAndWrite::compare);
        Peer.together(threads, i -> {
            List<Line> share = Arrays.asList(lines).subList(lines.length * i / threads,
                                                            lines.length * (i + 1) / threads);
            write(share, args[1].split(","), Long.parseLong(args[2]),
                  open(fs, args[3] + "/d/" + i, share.size()));
        });
        Peer.finish(started, "");
    }
}
