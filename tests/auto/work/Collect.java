// The virtual machine walks stacks for its collector, and takes SIGSEGV for a null reference.
import java.util.stream.IntStream;
import java.util.zip.Deflater;

public class Collect {
    static int packedSize(int n) {
        Deflater deflater = new Deflater();
        deflater.setInput(("text " + n).repeat(n).getBytes());
        deflater.finish();
        if (n % 100 == 0)
            System.gc();
        return deflater.deflate(new byte[1 << 16]);
    }

    public static void main(String[] arguments) {
        System.out.println(IntStream.range(0, 500).parallel().map(Collect::packedSize).sum());
        try {
            System.out.println(System.getProperty("absent").length());
        } catch (NullPointerException expected) {
            System.out.println("null");
        }
        System.exit(3);
    }
}
