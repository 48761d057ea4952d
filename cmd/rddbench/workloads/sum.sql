SELECT sum(n * n) FROM (
  SELECT sum(amount) AS n
  FROM read_csv('sales.txt', header=false, quote='', escape='', auto_detect=false, columns={'id': 'BIGINT', 'key': 'VARCHAR', 'amount': 'BIGINT'})
  GROUP BY key)
