SELECT sum(x * x) FROM (SELECT sum(quantity * price) AS x FROM read_csv('sales.csv') GROUP BY product)
