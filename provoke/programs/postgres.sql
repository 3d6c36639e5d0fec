create role etl login password 'example';
create role reports login password 'example' connection limit 1;
alter role etl set lock_timeout = '1500ms';
alter role etl set statement_timeout = '4s';
create database shop owner etl;
\connect shop
create extension dblink;
create table salaries (id int);
create table orders (id int primary key, code varchar(4) not null, total int);
create table stock (id int);
create table shipments (id int);
create table ledger as select generate_series(1, 2) as id, 0 as total;
insert into orders values (1, 'a', 10);
insert into shipments values (1);
grant all on orders, stock, shipments, ledger to etl, reports;

-- Deadlocks with a rival session, which is the more patient of the two.
create function settle() returns int security definer language plpgsql as $$
begin
    update ledger set total = 1 where id = 1;
    perform dblink_connect('rival', 'dbname=shop options=-cdeadlock_timeout=9000');
    perform dblink_send_query('rival', 'update ledger set total = 2 where id = 2; update ledger set total = 2 where id = 1');
    perform pg_sleep(0.3);
    update ledger set total = 1 where id = 2;
    return 1;
end $$;

-- Changes a catalog row that a rival session is changing too.
create function refresh() returns int security definer language plpgsql as $$
begin
    perform dblink_connect('rival', 'dbname=shop');
    perform dblink_send_query('rival', 'grant select on ledger to public; select pg_sleep(0.9)');
    perform pg_sleep(0.3);
    grant select on ledger to public;
    return 1;
end $$;
