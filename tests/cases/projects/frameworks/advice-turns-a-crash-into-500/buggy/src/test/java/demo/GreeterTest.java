package demo;

import static org.junit.Assert.*;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;
import static org.springframework.test.web.servlet.setup.MockMvcBuilders.standaloneSetup;

import org.junit.Test;

public class GreeterTest {
    @Test
    public void greetsWithoutATitle() throws Exception {
        standaloneSetup(new Greeter())
                .setControllerAdvice(new Errors())
                .build()
                .perform(get("/greet").param("name", "bob"))
                .andExpect(status().isOk());
    }
}
