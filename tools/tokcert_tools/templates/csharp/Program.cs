// A tokcert adapter: one JSON request a line on stdin, one JSON reply a line on stdout.
using System.Text.Json;
using System.Text.RegularExpressions;
using Encoder = System.Func<string, System.Collections.Generic.IEnumerable<int>>;
using Reply = System.Collections.Generic.Dictionary<string, object>;

// ---- YOUR TOKENIZER: change this part only ----
const string Name = "my-tokenizer", Version = "0.1.0";
string[] formats = ["vocab_txt"]; // or vocab_merges, sentencepiece, tokenizer_json, tiktoken, tekken, gguf, model_folder
// Such as "decode", "stream" or "literal_special_tokens": see docs/write-an-adapter.md.
string[] features = [];

// Return a function from a text to its ids, with no [CLS], <s> or the like added.
// Throw NotSupportedException for a model or an option that your library does not offer.
// This stand-in looks up whole words, so it runs, and fails.
static Encoder Load(string format, string path, JsonElement options)
{
    if (!options.GetProperty("basic_tokenization").GetBoolean())
        throw new NotSupportedException("basic_tokenization cannot be turned off");
    var ids = new Dictionary<string, int>();
    var tokens = File.ReadAllLines(path);
    for (var id = 0; id < tokens.Length; id++) ids[tokens[id]] = id;
    var unknown = ids[options.GetProperty("unk_token").GetString()!];
    return text => text.Split(' ', StringSplitOptions.RemoveEmptyEntries)
        .Select(word => ids.GetValueOrDefault(word, unknown));
}
// Answer a request that only a declared feature brings: `decode`, `stream`, or an `encode`
// with a flag, pairs or `want`. Return the reply's keys, as spec/protocol.md has them.
// Read a text with TextOf, which can take a lone surrogate.
Reply AnswerFeature(JsonElement request)
{
    throw new ArgumentException($"{request.GetProperty("op")} is not written yet");
}

// ---- end of your part ----

Encoder encode = _ => throw new InvalidOperationException("no model is loaded");

// The raw streams are UTF-8, whatever the console's code page is.
using var requests = new StreamReader(Console.OpenStandardInput());
using var replies = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
Console.SetOut(Console.Error); // What the library prints goes to the log.
while (requests.ReadLine() is { } line)
{
    using var document = JsonDocument.Parse(line);
    var request = document.RootElement;
    Reply reply;
    try
    {
        reply = Answer(request);
    }
    catch (NotSupportedException error) when (request.GetProperty("op").ValueEquals("load"))
    {
        reply = new() { ["unsupported"] = error.Message };
    }
    catch (Exception error)
    {
        reply = new() { ["error"] = $"{error.GetType().Name}: {error.Message}" };
    }
    reply["id"] = request.GetProperty("id");
    replies.WriteLine(JsonSerializer.Serialize(reply));
}

Reply Answer(JsonElement request)
{
    string Text(string key) => TextOf(request.GetProperty(key));
    switch (Text("op"))
    {
        case "hello":
            return new()
            {
                ["protocol"] = 1, ["name"] = Name, ["version"] = Version,
                ["formats"] = formats, ["features"] = features,
            };
        case "load":
            encode = Load(Text("format"), Text("path"), request.GetProperty("options"));
            return new();
        case "encode" when IsPlain(request):
            var texts = request.GetProperty("texts").EnumerateArray();
            return new() { ["ids"] = texts.Select(text => encode(TextOf(text)).ToArray()).ToArray() };
        default:
            return AnswerFeature(request);
    }
}

static bool IsPlain(JsonElement request) =>
    !request.GetProperty("add_special_tokens").GetBoolean()
    && !request.EnumerateObject().Any(key => key.Name is "literal_special_tokens" or "pairs" or "want");

// GetString throws on a lone surrogate. JSON's escapes are among those of regular expressions.
static string TextOf(JsonElement text) => Regex.Unescape(text.GetRawText()[1..^1]);
