import ai.djl.modality.nlp.DefaultVocabulary;
import ai.djl.modality.nlp.bert.BertFullTokenizer;
import com.google.gson.Gson;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An adapter for the pure Java BertFullTokenizer of the Deep Java Library. */
public class Adapter {
    static final Gson GSON = new Gson();
    static BertFullTokenizer tokenizer;

    static Map<String, ?> answer(JsonObject request) throws IOException {
        return switch (request.get("op").getAsString()) {
            case "hello" -> Map.of(
                    "protocol", 1,
                    "name", "DJL BertFullTokenizer",
                    "version", BertFullTokenizer.class.getPackage().getSpecificationVersion(),
                    "formats", List.of("vocab_txt"),
                    "features", List.of());
            case "load" -> load(request.get("path").getAsString(), request.getAsJsonObject("options"));
            case "encode" -> Map.of("ids", request.getAsJsonArray("texts").asList().stream()
                    .map(text -> encode(text.getAsString())).toList());
            default -> Map.of("error", "unknown op");
        };
    }

    static Map<String, ?> load(String path, JsonObject options) throws IOException {
        boolean lowercase = options.get("lowercase").getAsBoolean();
        var fixed = Map.of(
                "basic_tokenization", true, "strip_accents", lowercase, "handle_chinese_chars", true,
                "unk_token", "[UNK]", "continuation_prefix", "##", "max_chars_per_word", 100);
        for (var option : fixed.entrySet()) {
            if (!options.get(option.getKey()).equals(GSON.toJsonTree(option.getValue()))) {
                return Map.of("unsupported", option.getKey() + " cannot be set");
            }
        }
        var vocabulary = DefaultVocabulary.builder().addFromTextFile(Path.of(path));
        tokenizer = new BertFullTokenizer(vocabulary.optUnknownToken("[UNK]").build(), lowercase);
        return Map.of();
    }

    static List<Long> encode(String text) {
        return tokenizer.tokenize(text).stream().map(tokenizer.getVocabulary()::getIndex).toList();
    }

    public static void main(String[] arguments) throws IOException {
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (String line; (line = requests.readLine()) != null; ) {
            JsonObject request = JsonParser.parseString(line).getAsJsonObject();
            Map<String, ?> result;
            try {
                result = answer(request);
            } catch (IOException | RuntimeException error) {
                result = Map.of("error", error.toString());
            }
            JsonObject reply = GSON.toJsonTree(result).getAsJsonObject();
            reply.add("id", request.get("id"));
            replies.println(reply);
        }
    }
}
