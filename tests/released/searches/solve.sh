printf x >> "$(dirname "$0")/calls.txt"
awk -v load="$(cat "$(dirname "$0")"/data/lo*)" '{print "mass,stress"; print $1*$2/100 "," load/($1*$2*$2)}' job.txt > out.csv
