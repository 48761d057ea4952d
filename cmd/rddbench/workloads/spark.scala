// Runs the workloads named in spark.rddbench on Spark's RDD API, in spark-shell.
object Workloads extends Serializable {
  import org.apache.spark.SparkContext

  def run(sc: SparkContext, name: String): Seq[Any] = {
    def rows(path: String, separator: String) = sc.textFile(path).map(_.split(separator))
    name match {
      case "filter" => Seq(sc.textFile("log.txt").filter(_.contains("ERROR")).count())
      case "words" =>
        Seq(sc.textFile("words.txt").flatMap(_.split(" ")).map((_, 1L)).reduceByKey(_ + _).values.map(n => n * n).reduce(_ + _))
      case "sum" =>
        Seq(rows("sales.txt", ",").map(f => (f(1), f(2).toLong)).reduceByKey(_ + _).values.map(n => n * n).reduce(_ + _))
      case "join" =>
        val orders = rows("orders.txt", ",").map(f => (f(1).toLong, f(2).toLong))
        val customers = rows("customers.txt", ",").map(f => (f(0).toLong, f(2)))
        orders.join(customers).values.map(_.swap).reduceByKey(_ + _).collect().sorted.toSeq.flatMap(r => Seq[Any](r._1, r._2))
      case "sort" =>
        val runs = rows("pairs.txt", ",").map(f => (f(0).toLong, f(1).toLong)).sortByKey().mapPartitions { pairs =>
          var hash = 0
          var power = 1
          pairs.foreach { pair => hash = hash * 31 + pair._1.toInt; power *= 31 }
          Iterator((hash, power))
        }
        Seq(Integer.toUnsignedLong(runs.collect().foldLeft(0)((hash, run) => hash * run._2 + run._1)))
      case "logistic" =>
        val points = rows("points.txt", " ").map(f => (f(0).toDouble, f.tail.map(_.toDouble))).cache()
        val n = points.count()
        val w = new Array[Double](10)
        for (_ <- 1 to 20) {
          val gradient = points.map { case (y, x) =>
            var dot = 0.0
            var i = 0
            while (i < 10) { dot += w(i) * x(i); i += 1 }
            val scale = (1 / (1 + math.exp(-y * dot)) - 1) * y
            val g = new Array[Double](10)
            i = 0
            while (i < 10) { g(i) = scale * x(i); i += 1 }
            g
          }.reduce { (a, b) =>
            var i = 0
            while (i < 10) { a(i) += b(i); i += 1 }
            a
          }
          for (i <- 0 until 10) w(i) -= gradient(i) / n
        }
        points.unpersist()
        w.toSeq
      case "pagerank" =>
        val links = rows("edges.txt", " ").map(f => (f(0).toLong, f(1).toLong)).groupByKey().mapValues(_.toArray).cache()
        var ranks = links.mapValues(_ => 1.0)
        for (_ <- 1 to 10) {
          val shares = links.join(ranks).values.flatMap { case (targets, rank) => targets.iterator.map((_, rank / targets.length)) }
          ranks = shares.reduceByKey(_ + _).mapValues(0.15 + 0.85 * _)
        }
        val answer = ranks.values.map(r => r * r).sum()
        links.unpersist()
        Seq(answer)
    }
  }
}

for (name <- sc.getConf.get("spark.rddbench").split(",")) {
  Workloads.run(sc, name) // warms the JVM
  val start = System.nanoTime()
  val answer = Workloads.run(sc, name)
  println(s"RESULT $name ${(System.nanoTime() - start) / 1e9} ${answer.mkString(" ")}")
}
System.exit(0)
