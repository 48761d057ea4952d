SELECT count(*) FROM read_csv('log.txt', delim='|', header=false, quote='', escape='', auto_detect=false, columns={'line': 'VARCHAR'})
WHERE contains(line, 'ERROR')
