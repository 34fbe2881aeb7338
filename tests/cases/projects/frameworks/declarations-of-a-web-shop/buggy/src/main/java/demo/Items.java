package demo;

import org.apache.ibatis.annotations.Select;

import java.util.List;

public interface Items {
    @Select("select name from items where cents > #{limit} order by name")
    List<String> cheaperThan(int limit);

    @Select("select colour from items where id = #{id}")
    String colourOf(int id);
}
