\ teaching-set. The optimum is the teaching dimension.
\ goal_objective_n1: objective
\ v_size_n1: the size of the largest witness
\ c_u_within_0_: the witness of '{1}' is within that size
\ v_show_n1: the witness of '{1}' shows 1
\ v_show_n2: the witness of '{1}' shows 2
\ v_show_n3: the witness of '{1}' shows 3
\ c_u_within_1_: the witness of '{2}' is within that size
\ v_show_n4: the witness of '{2}' shows 1
\ v_show_n5: the witness of '{2}' shows 2
\ v_show_n6: the witness of '{2}' shows 3
\ c_u_within_2_: the witness of '{3}' is within that size
\ v_show_n7: the witness of '{3}' shows 1
\ v_show_n8: the witness of '{3}' shows 2
\ v_show_n9: the witness of '{3}' shows 3
\ c_u_within_3_: the witness of '{}' is within that size
\ v_show_n10: the witness of '{}' shows 1
\ v_show_n11: the witness of '{}' shows 2
\ v_show_n12: the witness of '{}' shows 3
\ c_l_separates_n1_: tell '{1}' from '{2}'
\ c_l_separates_n2_: tell '{1}' from '{3}'
\ c_l_separates_n3_: tell '{1}' from '{}'
\ c_l_separates_n4_: tell '{2}' from '{1}'
\ c_l_separates_n5_: tell '{2}' from '{3}'
\ c_l_separates_n6_: tell '{2}' from '{}'
\ c_l_separates_n7_: tell '{3}' from '{1}'
\ c_l_separates_n8_: tell '{3}' from '{2}'
\ c_l_separates_n9_: tell '{3}' from '{}'
\ c_l_separates_n10_: tell '{}' from '{1}'
\ c_l_separates_n11_: tell '{}' from '{2}'
\ c_l_separates_n12_: tell '{}' from '{3}'
\* Source Pyomo model name=teachopt *\

min 
goal_objective_n1:
+1 v_size_n1

s.t.

c_u_within_0_:
-1 v_size_n1
+1 v_show_n1
+1 v_show_n2
+1 v_show_n3
<= 0

c_u_within_1_:
-1 v_size_n1
+1 v_show_n4
+1 v_show_n5
+1 v_show_n6
<= 0

c_u_within_2_:
-1 v_size_n1
+1 v_show_n7
+1 v_show_n8
+1 v_show_n9
<= 0

c_u_within_3_:
-1 v_size_n1
+1 v_show_n10
+1 v_show_n11
+1 v_show_n12
<= 0

c_l_separates_n1_:
+1 v_show_n1
+1 v_show_n2
>= 1

c_l_separates_n2_:
+1 v_show_n1
+1 v_show_n3
>= 1

c_l_separates_n3_:
+1 v_show_n1
>= 1

c_l_separates_n4_:
+1 v_show_n4
+1 v_show_n5
>= 1

c_l_separates_n5_:
+1 v_show_n5
+1 v_show_n6
>= 1

c_l_separates_n6_:
+1 v_show_n5
>= 1

c_l_separates_n7_:
+1 v_show_n7
+1 v_show_n9
>= 1

c_l_separates_n8_:
+1 v_show_n8
+1 v_show_n9
>= 1

c_l_separates_n9_:
+1 v_show_n9
>= 1

c_l_separates_n10_:
+1 v_show_n10
>= 1

c_l_separates_n11_:
+1 v_show_n11
>= 1

c_l_separates_n12_:
+1 v_show_n12
>= 1

bounds
   0 <= v_size_n1 <= 3
   0 <= v_show_n1 <= 1
   0 <= v_show_n2 <= 1
   0 <= v_show_n3 <= 1
   0 <= v_show_n4 <= 1
   0 <= v_show_n5 <= 1
   0 <= v_show_n6 <= 1
   0 <= v_show_n7 <= 1
   0 <= v_show_n8 <= 1
   0 <= v_show_n9 <= 1
   0 <= v_show_n10 <= 1
   0 <= v_show_n11 <= 1
   0 <= v_show_n12 <= 1
general
  v_size_n1
binary
  v_show_n1
  v_show_n2
  v_show_n3
  v_show_n4
  v_show_n5
  v_show_n6
  v_show_n7
  v_show_n8
  v_show_n9
  v_show_n10
  v_show_n11
  v_show_n12
end
