SELECT sum(n * n) FROM (
  SELECT count(*) AS n FROM (
    SELECT unnest(string_split(line, ' ')) AS word
    FROM read_csv('words.txt', delim='|', header=false, quote='', escape='', auto_detect=false, columns={'line': 'VARCHAR'}))
  GROUP BY word)
