package demo;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GateTest {
  @Test
  public void aTicketOpensTheGate() {
    assertEquals("opened by a ticket", Gate.ask("ZH-2041"));
  }

  @Test
  public void aVanMayPass() {
    assertEquals("light enough", Gate.weigh(3500));
  }
}
