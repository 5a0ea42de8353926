// The input's first byte picks the bug, and the rest varies it.
public class Bugs {
    static int number(String text) { return Integer.parseInt(text); }
    static int port(String text) { return Integer.parseInt(text); }
    static int even(int n) { return odd(n + 1) + 1; }
    static int odd(int n) { return even(n + 1) + 2; }

    public static void fuzzerTestOneInput(byte[] data) {
        String text = new String(data);
        try {
            if (data[0] == 'a') number(text);
            if (data[0] == 'b') port(text);
        } catch (NumberFormatException cause) {
            throw new IllegalStateException("cannot read " + text, cause);
        }
        if (data[0] == 'c') java.util.List.of(1, 2, 3).get(data[1]);
        if (data[0] == 'd') even(data[1]);
    }

    public static void main(String[] arguments) { fuzzerTestOneInput(arguments[0].getBytes()); }
}
