import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A tokcert adapter: one JSON request a line on stdin, one JSON reply a line on stdout. */
public class Adapter {
    interface Encoder {
        List<? extends Number> encode(String text) throws Exception;
    }

    // ---- YOUR TOKENIZER: change this part only ----
    static final String NAME = "my-tokenizer", VERSION = "0.1.0";
    // Or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder.
    static final List<String> FORMATS = List.of("vocab_txt");
    // Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
    static final List<String> FEATURES = List.of();

    // Return a function from a text to its ids, with no [CLS], <s> or the like added.
    // Throw UnsupportedOperationException for a model or an option that your library does not offer.
    // This stand-in looks up whole words, so it runs, and fails.
    static Encoder load(String format, Path path, Map<?, ?> options) throws Exception {
        if (!(Boolean) options.get("basic_tokenization")) {
            throw new UnsupportedOperationException("basic_tokenization cannot be turned off");
        }
        var vocabulary = new HashMap<String, Integer>();
        var tokens = Files.readAllLines(path);
        for (int id = 0; id < tokens.size(); id++) vocabulary.put(tokens.get(id), id);
        int unknown = vocabulary.get(options.get("unk_token"));
        return text -> {
            var ids = new ArrayList<Integer>();
            for (String word : text.split(" ")) {
                if (!word.isEmpty()) ids.add(vocabulary.getOrDefault(word, unknown));
            }
            return ids;
        };
    }
    // Answer a request that only a declared feature brings: `decode`, `stream`, or an `encode`
    // with a flag, pairs or `want`. Return the reply's keys, as spec/protocol.md has them.
    static Map<String, ?> answerFeature(Map<?, ?> request) throws Exception {
        throw new IllegalArgumentException(request.get("op") + " is not written yet");
    }

    // ---- end of your part ----

    static Encoder encoder;

    static Map<String, ?> answer(Map<?, ?> request) throws Exception {
        switch ((String) request.get("op")) {
            case "hello":
                return Map.of("protocol", 1, "name", NAME, "version", VERSION,
                        "formats", FORMATS, "features", FEATURES);
            case "load":
                Path path = Path.of((String) request.get("path"));
                encoder = load((String) request.get("format"), path, (Map<?, ?>) request.get("options"));
                return Map.of();
            case "encode":
                if ((Boolean) request.get("add_special_tokens") || request.containsKey("want")
                        || request.containsKey("pairs") || request.containsKey("literal_special_tokens")) {
                    return answerFeature(request);
                }
                var ids = new ArrayList<Object>();
                for (Object text : (List<?>) request.get("texts")) ids.add(encoder.encode((String) text));
                return Map.of("ids", ids);
            default:
                return answerFeature(request);
        }
    }

    public static void main(String[] arguments) throws IOException {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream replies = System.out;
        System.setOut(System.err); // What the library prints goes to the log.
        for (String line; (line = requests.readLine()) != null; ) {
            var request = (Map<?, ?>) Json.read(line);
            var reply = new HashMap<String, Object>(Map.of("id", request.get("id")));
            try {
                reply.putAll(answer(request));
            } catch (Exception | StackOverflowError | AssertionError error) {
                // Only a load can be declined. In an encode, the same exception is a bug.
                boolean declined = error instanceof UnsupportedOperationException
                        && request.get("op").equals("load");
                reply.put(declined ? "unsupported" : "error", error.toString());
            }
            replies.println(Json.write(reply));
            replies.flush();
        }
    }
}
