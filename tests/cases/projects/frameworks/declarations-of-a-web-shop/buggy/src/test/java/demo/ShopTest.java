package demo;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;
import static org.springframework.test.web.servlet.setup.MockMvcBuilders.standaloneSetup;

import org.apache.ibatis.io.Resources;
import org.apache.ibatis.jdbc.ScriptRunner;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.junit.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.test.web.servlet.MockMvc;

import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;

public class ShopTest {
    private static Items items() throws Exception {
        Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        new ScriptRunner(connection).runScript(Resources.getResourceAsReader("data.sql"));
        Configuration configuration =
                new Configuration(
                        new org.apache.ibatis.mapping.Environment(
                                "test",
                                new org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory(),
                                new org.h2.jdbcx.JdbcDataSource()));
        configuration.addMapper(Items.class);
        return new SqlSessionFactoryBuilder()
                .build(configuration)
                .openSession(connection)
                .getMapper(Items.class);
    }

    private static MockMvc web() {
        return standaloneSetup(new Orders()).build();
    }

    @Test
    public void query() throws Exception {
        assertEquals(List.of("spoon"), items().cheaperThan(5000));
    }

    @Test
    public void row() throws Exception {
        assertEquals("silver", items().colourOf(2));
    }

    @Test
    public void constraint() throws Exception {
        web().perform(post("/orders").param("postcode", "10115")).andExpect(status().isOk());
    }

    @Test
    public void route() throws Exception {
        web().perform(get("/orders/7/receipt")).andExpect(status().isOk());
    }

    @Test
    public void parameter() throws Exception {
        web().perform(get("/orders/search").param("query", "tea")).andExpect(status().isOk());
    }

    @Test
    public void property() {
        Shipping shipping =
                new AnnotationConfigApplicationContext(Shipping.class).getBean(Shipping.class);
        assertTrue(shipping.isFree(6000));
    }
}
