\ extremal-class. The optimum is the number of concepts in the class.
\ goal_objective: objective
\ v_keep_0: the class has '{}'
\ v_keep_1: the class has '{1}'
\ v_keep_2: the class has '{2}'
\ v_keep_3: the class has '{1,2}'
\ c_u_hardiskept_0_: hard_is_kept[0]
\ v_hard_0: '{}' has no small teaching set
\ c_u_hardiskept_1_: hard_is_kept[1]
\ v_hard_1: '{1}' has no small teaching set
\ c_u_hardiskept_2_: hard_is_kept[2]
\ v_hard_2: '{2}' has no small teaching set
\ c_u_hardiskept_3_: hard_is_kept[3]
\ v_hard_3: '{1,2}' has no small teaching set
\ c_l_somehard_: some_hard
\ c_u_tdrivals_0_1_: td_rivals[0,1]
\ c_u_tdrivals_2_1_: td_rivals[2,1]
\ c_u_tdrivals_1_1_: td_rivals[1,1]
\ c_u_tdrivals_3_1_: td_rivals[3,1]
\ c_u_tdrivals_0_2_: td_rivals[0,2]
\ c_u_tdrivals_1_2_: td_rivals[1,2]
\ c_u_tdrivals_2_2_: td_rivals[2,2]
\ c_u_tdrivals_3_2_: td_rivals[3,2]
\ c_l_enough_: enough
\ c_u_fewenough_: few_enough
\ c_l_anchor_: anchor
\ c_l_largestimage_0_: largest_image[0]
\ c_l_largestimage_1_: largest_image[1]
\ c_l_largestimage_2_: largest_image[2]
\ c_l_largestimage_3_: largest_image[3]
\* Source Pyomo model name=powerset-2-extremal-class *\

min 
goal_objective:
+1 v_keep_0
+1 v_keep_1
+1 v_keep_2
+1 v_keep_3

s.t.

c_u_hardiskept_0_:
-1 v_keep_0
+1 v_hard_0
<= 0

c_u_hardiskept_1_:
-1 v_keep_1
+1 v_hard_1
<= 0

c_u_hardiskept_2_:
-1 v_keep_2
+1 v_hard_2
<= 0

c_u_hardiskept_3_:
-1 v_keep_3
+1 v_hard_3
<= 0

c_l_somehard_:
+1 v_hard_0
+1 v_hard_1
+1 v_hard_2
+1 v_hard_3
>= 1

c_u_tdrivals_0_1_:
-1 v_keep_2
+1 v_hard_0
<= 0

c_u_tdrivals_2_1_:
-1 v_keep_0
+1 v_hard_2
<= 0

c_u_tdrivals_1_1_:
-1 v_keep_3
+1 v_hard_1
<= 0

c_u_tdrivals_3_1_:
-1 v_keep_1
+1 v_hard_3
<= 0

c_u_tdrivals_0_2_:
-1 v_keep_1
+1 v_hard_0
<= 0

c_u_tdrivals_1_2_:
-1 v_keep_0
+1 v_hard_1
<= 0

c_u_tdrivals_2_2_:
-1 v_keep_3
+1 v_hard_2
<= 0

c_u_tdrivals_3_2_:
-1 v_keep_2
+1 v_hard_3
<= 0

c_l_enough_:
+1 v_keep_0
+1 v_keep_1
+1 v_keep_2
+1 v_keep_3
>= 3

c_u_fewenough_:
+1 v_keep_0
+1 v_keep_1
+1 v_keep_2
+1 v_keep_3
<= 4

c_l_anchor_:
+1 v_hard_0
>= 1

c_l_largestimage_0_:
+1 v_hard_1
-1.0 v_hard_2
>= 0

c_l_largestimage_1_:
+2.0 v_hard_0
-2.0 v_hard_1
+1 v_hard_2
-1.0 v_hard_3
>= 0

c_l_largestimage_2_:
+2.0 v_hard_0
+1 v_hard_1
-2.0 v_hard_2
-1.0 v_hard_3
>= 0

c_l_largestimage_3_:
+2.0 v_hard_0
+1 v_hard_1
-1.0 v_hard_2
-2.0 v_hard_3
>= 0

bounds
   0 <= v_keep_0 <= 1
   0 <= v_keep_1 <= 1
   0 <= v_keep_2 <= 1
   0 <= v_keep_3 <= 1
   0 <= v_hard_0 <= 1
   0 <= v_hard_1 <= 1
   0 <= v_hard_2 <= 1
   0 <= v_hard_3 <= 1
binary
  v_keep_0
  v_keep_1
  v_keep_2
  v_keep_3
  v_hard_0
  v_hard_1
  v_hard_2
  v_hard_3
end
