create table items (id int, name varchar(20), colour varchar(20), cents int);
insert into items values (1, 'kettle', 'white', 3000);
insert into items values (2, 'spoon', 'purple', 200);
