\ hard-labelling. The optimum is the extended teaching dimension.
\ goal_objective: objective
\ v_exceeds_0: it needs more than 0 examples
\ v_exceeds_1: it needs more than 1 example
\ v_exceeds_2: it needs more than 2 examples
\ v_exceeds_3: it needs more than 3 examples
\ c_l_disagrees_0_: disagrees[0]
\ v_label_0: the labelling holds 1
\ v_label_1: the labelling holds 2
\ c_l_disagrees_1_: disagrees[1]
\ v_label_2: the labelling holds 3
\ c_l_disagrees_2_: disagrees[2]
\ c_l_disagrees_3_: disagrees[3]
\ c_l_disagrees_4_: disagrees[4]
\ c_l_disagrees_5_: disagrees[5]
\ c_u_inorder_1_: in_order[1]
\ c_u_inorder_2_: in_order[2]
\ c_u_inorder_3_: in_order[3]
\* Source Pyomo model name=singletons-3-hard-labelling *\

max 
goal_objective:
+1 v_exceeds_0
+1 v_exceeds_1
+1 v_exceeds_2
+1 v_exceeds_3

s.t.

c_l_disagrees_0_:
-1 v_exceeds_2
+1 v_label_0
+1 v_label_1
>= 0.0

c_l_disagrees_1_:
-1 v_exceeds_2
+1 v_label_0
+1 v_label_2
>= 0.0

c_l_disagrees_2_:
-1 v_exceeds_1
-1.0 v_label_0
>= -1.0

c_l_disagrees_3_:
-1 v_exceeds_2
+1 v_label_1
+1 v_label_2
>= 0.0

c_l_disagrees_4_:
-1 v_exceeds_1
-1.0 v_label_1
>= -1.0

c_l_disagrees_5_:
-1 v_exceeds_1
-1.0 v_label_2
>= -1.0

c_u_inorder_1_:
-1 v_exceeds_0
+1 v_exceeds_1
<= 0

c_u_inorder_2_:
-1 v_exceeds_1
+1 v_exceeds_2
<= 0

c_u_inorder_3_:
-1 v_exceeds_2
+1 v_exceeds_3
<= 0

bounds
   0 <= v_exceeds_0 <= 1
   0 <= v_exceeds_1 <= 1
   0 <= v_exceeds_2 <= 1
   0 <= v_exceeds_3 <= 1
   0 <= v_label_0 <= 1
   0 <= v_label_1 <= 1
   0 <= v_label_2 <= 1
binary
  v_exceeds_0
  v_exceeds_1
  v_exceeds_2
  v_exceeds_3
  v_label_0
  v_label_1
  v_label_2
end
