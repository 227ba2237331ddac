import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * ExportCsv COLUMNS FOLDER HFILE...: a thread and a CSV file for each HFile. It takes every cell
 * for the only version of its column, so it applies none of HBase's rules for versions and deletes.
 */
final class ExportCsv
{
    private static final int FLUSH_AT = 1 << 20;
    private final byte[] buffer = new byte[2 * FLUSH_AT];
    private int used;

    private void putField(byte[] bytes, int start, int length)
    {
        boolean needsQuotes = false;
        for (int i = start; i < start + length; i++)
            needsQuotes |= bytes[i] == ',' | bytes[i] == '"' | bytes[i] == '\n' | bytes[i] == '\r';
        if (!needsQuotes) {
            System.arraycopy(bytes, start, buffer, used, length);
            used += length;
            return;
        }
        buffer[used++] = '"';
        for (int i = start; i < start + length; i++) {
            if ((buffer[used++] = bytes[i]) == '"')
                buffer[used++] = '"';
        }
        buffer[used++] = '"';
    }

    private void putRow(Cell first, Cell[] cells)
    {
        putField(first.getRowArray(), first.getRowOffset(), first.getRowLength());
        for (int i = 1; i < cells.length; i++) {
            buffer[used++] = ',';
            if (cells[i] != null)
                putField(cells[i].getValueArray(), cells[i].getValueOffset(),
                         cells[i].getValueLength());
            cells[i] = null;
        }
        buffer[used++] = '\n';
    }

    private void export(HFileScanner scanner, String[] columns, OutputStream out) throws IOException
    {
        byte[][] names = Bytes.toByteArrays(columns);
        int[] order = Peer.storedOrder(columns);
        Cell[] cells = new Cell[names.length];
        for (Cell cell = scanner.seekTo() ? scanner.getCell() : null; cell != null;) {
            Cell first = cell;
            int rank = 0;
            do {
                while (!CellUtil.matchingQualifier(cell, names[order[rank]]))
                    rank++;
                cells[order[rank++]] = cell;
                cell = scanner.next() ? scanner.getCell() : null;
            } while (cell != null && CellUtil.matchingRows(cell, first));
            putRow(first, cells);
            if (used >= FLUSH_AT || cell == null) {
                out.write(buffer, 0, used);
                used = 0;
            }
        }
    }

    public static void main(String[] args) throws Exception
    {
        FileSystem fs = Peer.fileSystem();
        String[] files = Arrays.copyOfRange(args, 2, args.length);
        long started = System.nanoTime();
        Peer.together(files.length, i -> {
            try (var reader = HFile.createReader(fs, Peer.path(files[i]), CacheConfig.DISABLED,
                                                 true, Peer.CONF);
                 var out = new FileOutputStream(args[1] + "/" + i)) {
                new ExportCsv().export(reader.getScanner(Peer.CONF, false, false),
                                       args[0].split(","), out);
            }
        });
        Peer.finish(started, "");
    }
}
