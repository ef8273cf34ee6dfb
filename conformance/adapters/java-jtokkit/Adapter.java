import com.google.gson.Gson;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.Encoding;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** An adapter for JTokkit, with its built-in encodings. */
public class Adapter {
    static Encoding encoding;

    static Map<String, ?> answer(JsonObject request) {
        return switch (request.get("op").getAsString()) {
            case "hello" -> Map.of(
                    "protocol", 1, "name", "jtokkit", "version", "1.1.0",
                    "formats", List.of("tiktoken"), "features", List.of());
            case "load" -> load(request.getAsJsonObject("options").get("encoding"));
            case "encode" -> Map.of("ids", request.getAsJsonArray("texts").asList().stream()
                    .map(text -> encoding.encodeOrdinary(text.getAsString()).toArray()).toList());
            default -> Map.of("error", "unknown op");
        };
    }

    static Map<String, ?> load(JsonElement name) {
        if (name.isJsonNull()) {
            return Map.of("unsupported", "only OpenAI's encodings are built in");
        }
        encoding = Encodings.newLazyEncodingRegistry().getEncoding(name.getAsString()).orElseThrow();
        return Map.of();
    }

    public static void main(String[] arguments) {
        var requests = new Scanner(System.in, StandardCharsets.UTF_8);
        while (requests.hasNextLine()) {
            JsonObject request = JsonParser.parseString(requests.nextLine()).getAsJsonObject();
            Map<String, ?> result;
            try {
                result = answer(request);
            } catch (RuntimeException | StackOverflowError error) {
                result = Map.of("error", error.toString());
            }
            JsonObject reply = new Gson().toJsonTree(result).getAsJsonObject();
            reply.add("id", request.get("id"));
            System.out.println(reply);
        }
    }
}
