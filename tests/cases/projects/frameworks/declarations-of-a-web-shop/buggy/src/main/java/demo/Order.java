package demo;

import jakarta.validation.constraints.Size;

public class Order {
    @Size(min = 6, message = "is too short")
    private String postcode;

    public String getPostcode() {
        return postcode;
    }

    public void setPostcode(String postcode) {
        this.postcode = postcode;
    }
}
