package demo;

import jakarta.validation.Valid;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/orders")
public class Orders {
    @PostMapping
    public String place(@Valid Order order) {
        return "placed";
    }

    @GetMapping("/{id}/reciept")
    public String receipt(@PathVariable("id") int id) {
        return "receipt " + id;
    }

    @GetMapping("/search")
    public String search(@RequestParam("qery") String query) {
        return query;
    }
}
