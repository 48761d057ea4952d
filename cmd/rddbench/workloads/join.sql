SELECT region, sum(amount)
FROM read_csv('orders.txt', header=false, quote='', escape='', auto_detect=false, columns={'id': 'BIGINT', 'customer': 'BIGINT', 'amount': 'BIGINT'})
JOIN read_csv('customers.txt', header=false, quote='', escape='', auto_detect=false, columns={'customer': 'BIGINT', 'name': 'VARCHAR', 'region': 'VARCHAR'}) USING (customer)
GROUP BY region ORDER BY region
