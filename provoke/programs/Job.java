import java.net.*;
import java.net.http.*;
import java.nio.file.*;
import java.sql.*;
import java.time.*;
import java.util.*;

/** Does what its first argument names, and lets any exception end it. */
public class Job {
    static class Helper {}

    public static void main(String[] args) throws Exception {
        Map<String, String> env = System.getenv();
        System.out.println("Starting the job");
        switch (args[0]) {
            case "query" -> DriverManager.getConnection(args[1], env.get("LOGIN"), env.get("PASSWORD"))
                .createStatement().execute(env.get("SQL"));
            case "download" -> {
                URLConnection connection = new URL(env.get("URL") + "/v1/orders").openConnection();
                connection.setReadTimeout(2000);
                connection.getInputStream().readAllBytes();
            }
            case "send" -> HttpClient.newHttpClient().send(
                HttpRequest.newBuilder(URI.create(args[1])).timeout(Duration.ofSeconds(2)).build(),
                HttpResponse.BodyHandlers.ofString());
            case "load" -> Class.forName(args[1]);
            case "helper" -> new Helper();
            case "number" -> Integer.parseInt(args[1]);
            case "date" -> LocalDate.parse(args[1]);
            case "read" -> Files.readString(Path.of(args[1]));
            case "open" -> new java.io.FileInputStream(args[1]);
            case "unzip" -> new java.util.zip.GZIPInputStream(new java.io.FileInputStream(args[1]));
            case "uri" -> new URI(args[1]);
            case "cast" -> System.out.println((Integer) (Object) args[0]);
            case "setting" -> env.get(args[1]).trim();
            case "append" -> List.of().add(1);
            case "allocate" -> System.out.println(new long[1 << 28].length);
            case "start" -> new ProcessBuilder(args[1]).start();
            case "reflect" -> String.class.getDeclaredField("value").setAccessible(true);
            default -> throw new IllegalArgumentException("Unknown command: " + args[0]);
        }
    }
}
