import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Enough JSON for tokcert's requests, which are always well formed. The JDK has no reader. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** A Map, List, String, Long, Double, Boolean or null. */
    static Object read(String text) {
        return new Json(text).value();
    }

    /** In ASCII, so that the platform's charset does not matter. */
    static String write(Object value) {
        if (value instanceof Map) {
            var members = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> members.add(write(key) + ":" + write(item)));
            return members.toString();
        }
        if (value instanceof List) {
            var items = new StringJoiner(",", "[", "]");
            for (Object item : (List<?>) value) items.add(write(item));
            return items.toString();
        }
        if (!(value instanceof String)) return String.valueOf(value);
        var quoted = new StringBuilder("\"");
        for (char c : ((String) value).toCharArray()) {
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            quoted.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return quoted.append('"').toString();
    }

    private Object value() {
        if (take('"')) return string();
        if (take('[')) {
            var items = new ArrayList<Object>();
            for (; !take(']'); take(',')) items.add(value());
            return items;
        }
        if (take('{')) {
            var members = new LinkedHashMap<Object, Object>();
            for (; !take('}'); take(',')) {
                Object key = value();
                take(':');
                members.put(key, value());
            }
            return members;
        }
        int start = at;
        while (",]} ".indexOf(text.charAt(at)) < 0) at++;
        String word = text.substring(start, at);
        if (word.equals("null")) return null;
        if (word.equals("true") || word.equals("false")) return Boolean.valueOf(word);
        if (word.matches("-?\\d+")) return Long.valueOf(word);
        return Double.valueOf(word);
    }

    /** The two escapes of an astral character are the two chars that Java keeps it in. */
    private String string() {
        var result = new StringBuilder();
        for (char c; (c = text.charAt(at++)) != '"'; result.append(c)) {
            if (c != '\\') continue;
            char escape = text.charAt(at++);
            c = escape == 'u'
                    ? (char) Integer.parseInt(text.substring(at, at += 4), 16)
                    : "\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(escape));
        }
        return result.toString();
    }

    private boolean take(char expected) {
        while (text.charAt(at) <= ' ') at++;
        if (text.charAt(at) != expected) return false;
        at++;
        return true;
    }
}
