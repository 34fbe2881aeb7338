package orders;

import java.io.IOException;

public class Mailer {
    public void send(String recipient, String subject) throws IOException {
        throw new IOException("not connected");
    }
}
