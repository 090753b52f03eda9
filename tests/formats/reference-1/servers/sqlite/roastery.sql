-- A small coffee roastery that sells to cafes. All names are invented.
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT NOT NULL);
CREATE TABLE suppliers (id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT, since DATE);
CREATE TABLE products (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, price REAL NOT NULL, stock INTEGER NOT NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    ordered_on DATE NOT NULL,
    status TEXT NOT NULL
);
CREATE TABLE order_items (
    order_id INTEGER REFERENCES orders, product_id INTEGER REFERENCES products, kilos INTEGER
);

INSERT INTO customers VALUES
    (1, 'Fjord Kaffe', 'Bergen'), (2, 'Kaia Bakeri', 'Oslo'), (3, 'Nordlys Bar', 'Tromso'),
    (4, 'Torget Deli', 'Oslo'), (5, 'Bryggen Books', 'Bergen'), (6, 'Elva Kantine', 'Trondheim'),
    (7, 'Parken Kiosk', 'Oslo'), (8, 'Havna Hotell', 'Bergen'), (9, 'Loftet', 'Oslo'),
    (10, 'Sykkelkafeen', 'Trondheim'), (11, 'Stasjonen', 'Oslo');
INSERT INTO suppliers VALUES
    (1, 'Andes Verde', 'Colombia', '2022-05-01'), (2, 'Rift Growers', 'Ethiopia', '2023-09-14'),
    (3, 'Lakeside Cooperative', 'Rwanda', '2025-02-03');
INSERT INTO products VALUES
    (1, 'House Espresso', 289.0, 120), (2, 'Huila Washed', 342.5, 34),
    (3, 'Night Decaf', 305.0, 18), (4, 'Sidamo Natural', 398.0, 22),
    (5, 'Kivu Peaberry', 436.0, 9), (6, 'Winter Blend', 274.0, 0);
INSERT INTO orders VALUES
    (1001, 2, '2025-11-18', 'shipped'), (1002, 1, '2025-12-02', 'shipped'),
    (1003, 4, '2025-12-09', 'shipped'), (1004, 3, '2025-12-30', 'cancelled'),
    (1005, 2, '2026-01-05', 'shipped'), (1006, 6, '2026-01-13', 'shipped'),
    (1007, 7, '2026-01-22', 'shipped'), (1008, 1, '2026-01-31', 'shipped'),
    (1009, 9, '2026-02-01', 'shipped'), (1010, 5, '2026-02-06', 'cancelled'),
    (1011, 2, '2026-02-10', 'shipped'), (1012, 8, '2026-02-17', 'shipped'),
    (1013, 4, '2026-02-19', 'shipped'), (1014, 11, '2026-02-24', 'cancelled'),
    (1015, 10, '2026-02-28', 'shipped'), (1016, 2, '2026-03-03', 'shipped'),
    (1017, 1, '2026-03-10', 'pending'), (1018, 9, '2026-03-12', 'pending'),
    (1019, 6, '2026-03-16', 'pending'), (1020, 7, '2026-03-17', 'pending');
INSERT INTO order_items VALUES
    (1001, 1, 10), (1001, 6, 4), (1002, 6, 8), (1003, 1, 6), (1003, 3, 2), (1004, 4, 3),
    (1005, 1, 12), (1006, 2, 5), (1007, 1, 4), (1008, 4, 3), (1008, 1, 8), (1009, 5, 2),
    (1010, 3, 2), (1011, 1, 12), (1011, 2, 3), (1012, 1, 20), (1013, 2, 4), (1014, 5, 1),
    (1015, 4, 2), (1016, 1, 10), (1017, 2, 6), (1018, 5, 2), (1019, 1, 7), (1020, 3, 1);
